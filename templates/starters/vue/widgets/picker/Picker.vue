<script setup lang="ts">
import { computed, onUnmounted, shallowRef } from "vue";
import { navigate, pick, search, turnTo, viewOf, widget } from "./contacts.ts";

const state = shallowRef(widget.state);
onUnmounted(
  widget.subscribe((next) => {
    state.value = next;
  }),
);
const view = computed(() => viewOf(state.value));
const query = computed({ get: () => view.value.query, set: search });
</script>

<template>
  <p class="muted" role="status" :data-status="state.status">{{ view.note }}</p>
  <fieldset class="stack" :hidden="!state.data" :disabled="view.isLocked" @keydown="navigate">
    <input v-model="query" type="search" aria-label="Search contacts" placeholder="Search contacts">
    <ul>
      <li v-for="contact in view.contacts" :key="contact.id">
        <button
          class="option"
          type="button"
          :aria-current="contact.id === view.picked"
          @click="pick(contact, $event)"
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
      <p class="fill muted" role="status">{{ view.range }}</p>
      <button class="quiet" type="button" :disabled="view.page === 0" @click="turnTo(view.page - 1)">
        Previous
      </button>
      <button class="quiet" type="button" :disabled="!view.hasNext" @click="turnTo(view.page + 1)">Next</button>
    </div>
  </fieldset>
</template>
