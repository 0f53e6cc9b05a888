/** A mistake in how the app is set up. Its message is enough, so it is shown without a stack. */
export class SetupError extends Error {
  override name = "SetupError";
}
