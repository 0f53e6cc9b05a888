import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { count, pretty } from "../format.ts";
import { modelName, type SentRequest, sentRequests } from "../state/chat/model.ts";

function RequestView({ request: { number, asker, body, tokens } }: { request: SentRequest }): VNode {
  const [isOpen, setOpen] = useState(false);
  const { input, output = 0 } = tokens ?? {};
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        Request {number}
        {asker && `, for ${asker}`}
        {input !== undefined && `: ${count(input)} tokens in, ${count(output)} out`}
      </summary>
      {isOpen && <pre class="code">{pretty(JSON.parse(body))}</pre>}
    </details>
  );
}

/** The bodies that went to the provider, newest first. */
export function SentRequests(): VNode | null {
  if (sentRequests.value.length === 0) return null;
  return (
    <section class="for-model">
      <h3>Sent to {modelName.value}</h3>
      {sentRequests.value.map((request) => <RequestView key={request.number} request={request} />).reverse()}
    </section>
  );
}
