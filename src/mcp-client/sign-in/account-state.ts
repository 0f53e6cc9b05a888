/** A user that dev lets you act as without a token. */
export interface TestUser {
  /** The identity's `subject`. */
  name: string;
  roles?: string[];
  scopes?: string[];
  claims?: Record<string, unknown>;
}

/** The account as the workbench's page sees it. It never holds a token. */
export interface AccountState {
  /** Set if the server has an OAuth issuer. */
  oauth?: {
    login?: { name?: string; scopes: string[] };
    /** Whether the latest request was refused because a sign-in or a scope is missing. */
    isRefused: boolean;
    /** What the server has asked for that the login lacks. */
    missingScopes: string[];
    problem?: string;
  };
  /** Set if dev can replace the server's auth. */
  testUsers?: TestUser[];
  actingAs?: string;
}
