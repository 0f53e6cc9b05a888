<script lang="ts">
  import { connectWidget } from "create-mcp-app/widget";
  import { type Contact, navigate, pick, search, type Tool } from "./contacts.ts";

  // A widget is a Svelte store: $widget is its state.
  const widget = connectWidget<Tool>({ exclusive: "picker" });

  let query = $state("");
  let pageNumber = $state(0);
  let note = $state("");
  const page = $derived(search($widget.data?.contacts ?? [], query, pageNumber));

  function showPage(number: number): void {
    pageNumber = number;
    note = "";
  }

  async function choose(contact: Contact): Promise<void> {
    note = await pick(widget, contact);
  }
</script>

<svelte:document onkeydown={navigate} />

<p class="muted" role="status" data-status={$widget.status}>
  {$widget.superseded ? "A newer picker is open." : $widget.message}
</p>
<fieldset class="stack" hidden={!$widget.data} disabled={$widget.superseded}>
  <input
    type="search"
    aria-label="Search contacts"
    placeholder="Search contacts"
    bind:value={query}
    oninput={() => showPage(0)}
  >
  <ul>
    {#each page.contacts as contact (contact.id)}
      <li>
        <button
          class="option"
          type="button"
          aria-current={contact.id === $widget.viewState.picked}
          onclick={() => choose(contact)}
        >
          <span class="avatar" aria-hidden="true">{[...contact.name][0]}</span>
          <span class="fill">
            <span class="one-line">{contact.name}</span>
            <span class="one-line muted">{contact.team} · {contact.email}</span>
          </span>
        </button>
      </li>
    {/each}
  </ul>
  <div class="row">
    <p class="fill muted" role="status">{note || page.summary}</p>
    <button class="quiet" type="button" disabled={pageNumber === 0} onclick={() => showPage(pageNumber - 1)}>
      Previous
    </button>
    <button class="quiet" type="button" disabled={!page.hasNext} onclick={() => showPage(pageNumber + 1)}>Next</button>
  </div>
</fieldset>
