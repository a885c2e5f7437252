import assert from "node:assert/strict";
import { isAloneInGroup } from "../../src/home/private_group.ts";

Deno.test("a group is private only if nobody else is in it", () => {
  const passwd = "root:x:0:0::/root:/bin/sh\nann:x:1000:1001::/home/ann:/bin/sh\n";
  for (
    const [what, uid, gid, files, expected] of [
      ["named for its user", 1000, 1001, { passwd, group: "ann:x:1001:\n" }, true],
      ["listing only its user", 1000, 1001, { passwd, group: "ann:x:1001:ann\n" }, true],
      ["from a directory service", 5000, 5000, { passwd, group: "" }, true],
      ["with another member", 1000, 1001, { passwd, group: "ann:x:1001:ann,www-data\n" }, false],
      [
        "that is another's first",
        1000,
        1001,
        { passwd: `${passwd}bo:x:1002:1001:::\n`, group: "ann:x:1001:\n" },
        false,
      ],
      ["meant for all users", 1000, 1001, { passwd, group: "users:x:1001:\n" }, false],
      ["shared in a directory service", 5000, 513, { passwd, group: "" }, false],
    ]
  ) assert.equal(isAloneInGroup(uid, gid, files), expected, what);
});
