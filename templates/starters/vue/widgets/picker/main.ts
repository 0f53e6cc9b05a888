import { createApp } from "vue";
import Picker from "./Picker.vue";

createApp(Picker).mount("#root");
