import { mount } from "svelte";
import Picker from "./Picker.svelte";

mount(Picker, { target: document.getElementById("root") as HTMLElement });
