// zod reads this as it loads. Otherwise it tests for eval, which the page's own CSP would log as a violation.
Object.assign(globalThis, { __zod_globalConfig: { jitless: true } });
