<script setup lang="ts">
import { connectWidget } from "create-mcp-app/widget";
import { computed, onUnmounted, ref, shallowRef } from "vue";
import { type Contact, navigate, pick, search, type Tool } from "./contacts.ts";

const widget = connectWidget<Tool>({ exclusive: "picker" });
const state = shallowRef(widget.state);
onUnmounted(
  widget.subscribe((next) => {
    state.value = next;
  }),
);

const query = ref("");
const pageNumber = ref(0);
const note = ref("");
const page = computed(() => search(state.value.data?.contacts ?? [], query.value, pageNumber.value));

function showPage(number: number): void {
  pageNumber.value = number;
  note.value = "";
}

async function choose(contact: Contact): Promise<void> {
  note.value = await pick(widget, contact);
}
</script>

<template>
  <p class="muted" role="status" :data-status="state.status">
    {{ state.superseded ? "A newer picker is open." : state.message }}
  </p>
  <fieldset class="stack" :hidden="!state.data" :disabled="state.superseded" @keydown="navigate">
    <input
      v-model="query"
      type="search"
      aria-label="Search contacts"
      placeholder="Search contacts"
      @input="showPage(0)"
    >
    <ul>
      <li v-for="contact in page.contacts" :key="contact.id">
        <button
          class="option"
          type="button"
          :aria-current="contact.id === state.viewState.picked"
          @click="choose(contact)"
        >
          <span class="avatar" aria-hidden="true">{{ [...contact.name][0] }}</span>
          <span class="fill">
            <span class="one-line">{{ contact.name }}</span>
            <span class="one-line muted">{{ contact.team }} · {{ contact.email }}</span>
          </span>
        </button>
      </li>
    </ul>
    <div class="row">
      <p class="fill muted" role="status">{{ note || page.summary }}</p>
      <button class="quiet" type="button" :disabled="pageNumber === 0" @click="showPage(pageNumber - 1)">
        Previous
      </button>
      <button class="quiet" type="button" :disabled="!page.hasNext" @click="showPage(pageNumber + 1)">Next</button>
    </div>
  </fieldset>
</template>
