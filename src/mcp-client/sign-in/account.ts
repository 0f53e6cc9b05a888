import { EventEmitter } from "node:events";
import type { FetchLike } from "@modelcontextprotocol/client";
import { decodeJwt } from "jose/jwt/decode";
import { UserError } from "../../support/user-error.ts";
import type { AccountState, TestUser } from "./account-state.ts";
import type { Login } from "./logins.ts";
import { challengeIn, SignIn } from "./sign-in.ts";

export interface TestUsers {
  /** Undefined while the server has no auth that dev can replace. */
  list(): TestUser[] | undefined;
  fetchAs(user: TestUser): FetchLike;
}

export interface AccountOptions {
  /** The server to sign in to. In dev, a save of the config can change it. */
  url(): string;
  /** A token among these takes the place of a sign-in. */
  headers?: Record<string, string>;
  testUsers?: TestUsers;
}

const scopesIn = (scope: string | undefined): string[] => scope?.split(" ").filter(Boolean) ?? [];

/** Only a label, so nothing is verified. An opaque token has none. */
function nameIn({ tokens }: Login): string | undefined {
  try {
    const { email, sub } = decodeJwt(tokens.id_token ?? tokens.access_token);
    return typeof email === "string" ? email : sub?.toString();
  } catch {
    return undefined;
  }
}

/** The workbench's identity on its server. Emits "switch" when the user changes, and "change" for other updates. */
export class Account extends EventEmitter<{ switch: []; change: [] }> {
  readonly #url: AccountOptions["url"];
  readonly #hasToken: boolean;
  readonly #testUsers: TestUsers | undefined;
  #latestSignIn: SignIn | undefined;
  #actingAs: string | undefined;
  #isOffered: Promise<boolean> | undefined;
  #isRefused = false;
  #wantedScopes: string[] = [];
  #problem: string | undefined;

  constructor({ url, headers, testUsers }: AccountOptions) {
    super();
    this.#url = url;
    this.#hasToken = new Headers(headers).has("authorization");
    this.#testUsers = testUsers;
  }

  get #signIn(): SignIn | undefined {
    if (this.#hasToken) return undefined;
    if (this.#latestSignIn?.url !== this.#url()) this.#latestSignIn = new SignIn(this.#url());
    return this.#latestSignIn;
  }

  get testUser(): TestUser | undefined {
    return this.#testUsers?.list()?.find(({ name }) => name === this.#actingAs);
  }

  readonly fetch: FetchLike = async (url, init) => {
    const { testUser } = this;
    if (testUser && this.#testUsers) return this.#testUsers.fetchAs(testUser)(url, init);
    if (!this.#signIn) return fetch(url, init);
    if (init?.method !== "POST") return this.#signIn.fetch(url, init);
    this.#isRefused = false;
    const response = await this.#signIn.fetch(url, init);
    const challenge = challengeIn(response);
    if (!challenge) return response;

    this.#isRefused = true;
    this.#isOffered ??= this.#signIn.isOffered();
    if (response.status === 401 && this.#signIn.login)
      this.#problem = `The server refuses your token. ${challenge.errorDescription ?? ""}`.trim();
    const wanted = response.status === 403 ? scopesIn(challenge.scope) : [];
    if (wanted.some((scope) => !this.#wantedScopes.includes(scope))) {
      this.#wantedScopes = [...new Set([...this.#wantedScopes, ...wanted])];
      this.emit("change");
    }
    return response;
  };

  /** Undefined for a server that has shown no auth. */
  async state(): Promise<AccountState | undefined> {
    const login = this.#signIn?.login;
    const testUsers = this.#testUsers?.list()?.map(({ name, roles, scopes }) => ({ name, roles, scopes }));
    const forTests = testUsers && { testUsers, actingAs: this.testUser?.name };
    if (!login && !(await this.#isOffered)) return forTests;
    const scopes = scopesIn(login?.tokens.scope);
    const oauth = {
      login: login && { name: nameIn(login), scopes },
      isRefused: this.#isRefused && !this.testUser,
      missingScopes: this.#wantedScopes.filter((scope) => !scopes.includes(scope)),
      problem: this.#problem,
    };
    return { ...forTests, oauth };
  }

  /** The server's code has changed, and its auth may have. */
  resetAuthState(): void {
    this.#isOffered = undefined;
    this.#wantedScopes = [];
    this.#problem = undefined;
  }

  /** Without a name, requests carry the sign-in or the token again. */
  actAs(name: string | undefined): void {
    if (name !== undefined && !this.#testUsers?.list()?.some((user) => user.name === name))
      throw new UserError(`There is no test user "${name}".`);
    this.#actingAs = name;
    this.emit("switch");
  }

  /** Resolves when the user has come back from the issuer, or has started another sign-in. */
  async signIn(visit: (url: string) => void): Promise<void> {
    if (!this.#signIn) throw new UserError("The token of --header takes the place of a sign-in.");
    try {
      await this.#signIn.signIn({ visit, scope: this.#wantedScopes.join(" ") });
    } catch (error) {
      if (!(error instanceof UserError)) return;
      this.#problem = error.message;
      this.emit("change");
      throw error;
    }
    this.resetAuthState();
    this.actAs(undefined);
  }

  async signOut(): Promise<void> {
    await this.#signIn?.signOut();
    this.resetAuthState();
    this.emit("switch");
  }

  close(): void {
    this.#signIn?.cancel();
  }
}
