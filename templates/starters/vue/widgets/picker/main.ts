import { createApp } from "vue";
import Picker from "./Picker.vue";

// Vue expects these flags from its bundler, and warns without them.
Object.assign(globalThis, {
  __VUE_OPTIONS_API__: true,
  __VUE_PROD_DEVTOOLS__: false,
  __VUE_PROD_HYDRATION_MISMATCH_DETAILS__: false,
});

createApp(Picker).mount("#root");
