// Who the operator is, as the service sees it.
import { get, keepToken, onTokenRefused, Problem } from "./api.js";

/** The answer of /v1/caller: role, name, tokens and pool. */
export let caller = null;

export async function identify() {
  caller = await get("caller", {});
}

export function isAdmin() {
  return caller.role === "admin";
}

/** Takes a token alone, or as the configuration lists it, after its holder's name. */
export async function signIn(typed) {
  const token = typed.trim().split(":").at(-1);
  if (!/^[!-~]+$/.test(token)) {
    throw new Problem(401, "A token has only ASCII letters, digits and signs, and no spaces.");
  }
  keepToken(token);
  try {
    await identify();
    if (caller.role === "app") {
      throw new Problem(403, "This is an app's token. The console needs a read or an admin token.");
    }
  } catch (error) {
    signOut();
    throw error;
  }
}

export function signOut() {
  onTokenRefused(null);
  keepToken(null);
  caller = null;
}
