/** Somebody whom dev lets you be without a token. */
export interface TestUser {
  /** The identity's `subject`. */
  name: string;
  roles?: string[];
  scopes?: string[];
  claims?: Record<string, unknown>;
}

/** What the workbench's page is told of who it is. It never holds a token. */
export interface AccountState {
  /** Set if the server has an OAuth issuer. */
  oauth?: {
    login?: { name?: string; scopes: string[] };
    /** Whether the latest request was refused for want of a sign-in or a scope. */
    isRefused: boolean;
    /** What the server has asked for that the login lacks. */
    missingScopes: string[];
    problem?: string;
  };
  /** Set if dev can stand in for the server's auth. */
  testUsers?: TestUser[];
  actingAs?: string;
}
