import { keepFocus } from "create-mcp-app/widget";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { Expenses } from "./expenses.tsx";

keepFocus();
createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <Expenses />
  </StrictMode>,
);
