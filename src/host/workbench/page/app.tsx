import type { VNode } from "preact";
import { AccountBar } from "./account-bar.tsx";
import { Stage } from "./chat/stage.tsx";
import { Inspector } from "./panels/inspector.tsx";
import { QuestionDialog } from "./question-dialog.tsx";
import { SaveDialog } from "./save-dialog.tsx";
import { ServerBanner, ServerIdentity } from "./server-status.tsx";
import { Sidebar } from "./sidebar.tsx";
import { Toolbar } from "./toolbar.tsx";

export function App(): VNode {
  return (
    <div class="workbench">
      <header class="top">
        <ServerIdentity />
        <Toolbar />
      </header>
      <Sidebar />
      <main class="centre">
        <AccountBar />
        <ServerBanner />
        <Stage />
      </main>
      <Inspector />
      <QuestionDialog />
      <SaveDialog />
    </div>
  );
}
