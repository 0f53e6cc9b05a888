<script lang="ts">
  import { navigate, pick, search, turnTo, viewOf, widget } from "./contacts.ts";

  // A widget is a Svelte store: $widget is its state.
  const view = $derived(viewOf($widget));
</script>

<svelte:document onkeydown={navigate} />

<p class="muted" role="status" data-status={$widget.status}>{view.note}</p>
<fieldset class="stack" hidden={!$widget.data} disabled={view.isLocked}>
  <input
    type="search"
    aria-label="Search contacts"
    placeholder="Search contacts"
    value={view.query}
    oninput={(event) => search(event.currentTarget.value)}
  >
  <ul>
    {#each view.contacts as contact (contact.id)}
      <li>
        <button
          class="option"
          type="button"
          aria-current={contact.id === view.picked}
          onclick={(click) => pick(contact, click)}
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
    <p class="fill muted" role="status">{view.range}</p>
    <button class="quiet" type="button" disabled={view.page === 0} onclick={() => turnTo(view.page - 1)}>
      Previous
    </button>
    <button class="quiet" type="button" disabled={!view.hasNext} onclick={() => turnTo(view.page + 1)}>Next</button>
  </div>
</fieldset>
