import { expect, test } from "vitest";
import { commonHosts } from "../../src/core/hosts.ts";

test.each([
  [["a.test", "b.test"], ["b.test", "c.test"], ["b.test"]],
  [["*.a.test"], ["x.a.test:80", "a.test", "*.y.a.test"], ["x.a.test:80", "*.y.a.test"]],
  [["a.test:1", "[::1]"], ["a.test:2", "[::1]:3"], ["[::1]:3"]],
  [["*.a.test"], ["xa.test"], []],
])("%j and %j both allow %j", (one, other, both) => {
  expect(commonHosts([one, other])).toEqual(both);
});
