import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { Picker } from "./picker.tsx";

// Components live in other files: an edit keeps their state when its file exports nothing else.
createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <Picker />
  </StrictMode>,
);
