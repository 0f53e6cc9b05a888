// The package's index would bring in its adapters for a dozen databases, and Node's built-in modules with them.
declare module "rate-limiter-flexible/lib/RateLimiterMemory.js" {
  export { RateLimiterMemory as default } from "rate-limiter-flexible";
}
