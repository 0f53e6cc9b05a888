import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { AccountBar } from "./account-bar.tsx";
import { Stage } from "./chat/stage.tsx";
import { Inspector } from "./panels/inspector.tsx";
import { QuestionDialog } from "./question-dialog.tsx";
import { SaveDialog } from "./save-dialog.tsx";
import { ServerBanner, ServerIdentity } from "./server-status.tsx";
import { Sidebar } from "./sidebar.tsx";
import { turns } from "./state/conversation.ts";
import { Toolbar } from "./toolbar.tsx";

export function App(): VNode {
  const centre = useRef<HTMLElement>(null);
  // In a narrow window, Run lies a screen below the conversation.
  const turnCount = turns.value.length;
  useEffect(() => {
    if (turnCount > 0) centre.current?.scrollIntoView({ block: "nearest" });
  }, [turnCount]);
  return (
    <div class="workbench">
      <header class="top">
        <ServerIdentity />
        <Toolbar />
      </header>
      <Sidebar />
      <main class="centre" ref={centre}>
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
