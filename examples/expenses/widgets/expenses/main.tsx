import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { Expenses } from "./expenses.tsx";

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <Expenses />
  </StrictMode>,
);
