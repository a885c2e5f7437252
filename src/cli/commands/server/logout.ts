import { signOut } from "../../../manage/servers/sign_in.ts";
import { projectHere } from "../../../trust/project.ts";
import { type Command, JSON_OPTION } from "../../command.ts";
import { print, printJson } from "../../output.ts";

export const command: Command<{ json?: boolean }> = {
  summary: "Revoke and delete a server's sign-in",
  args: [{ name: "<name>", help: "the server's name" }],
  options: [JSON_OPTION],
  async run({ home, args: [name], options }) {
    const { wasSignedIn, whyNotRevoked } = await signOut(home, name, projectHere(home));
    if (options.json) printJson({ name, was_signed_in: wasSignedIn, revoked: wasSignedIn && !whyNotRevoked });
    else if (!wasSignedIn) print(`You were not signed in to "${name}".`);
    else if (!whyNotRevoked) print(`Signed out of "${name}".`);
    else print(`Signed out of "${name}". Its tokens are deleted here, but were not revoked. ${whyNotRevoked}`);
  },
};
