import fc from "fast-check";
import { expect, test } from "vitest";
import { fitsHosts, parseHostPattern } from "../../src/core/hosts.ts";
import { Redactor } from "../../src/core/redaction.ts";
import { quote } from "../../src/core/text.ts";
import { present } from "../support/present.ts";

test.each([
  ["Example.COM", "https://example.com/", true],
  ["example.com", "https://example.com.:8443/", true],
  ["example.com", "https://sub.example.com/", false],
  ["example.com", "https://example.com.evil.test/", false],
  ["example.com", "https://example.com@evil.test/", false],
  ["*.example.com", "https://a.b.example.com/", true],
  ["*.example.com", "https://badexample.com/", false],
  ["https://example.com:443/", "https://example.com/", true],
  ["localhost:3000", "http://localhost:3001/", false],
  ["bücher.test", "http://xn--bcher-kva.test/", true],
  ["[::1]", "http://[0:0:0:0:0:0:0:1]:80/", true],
])("the pattern %s, for %s: %s", (pattern, url, fits) => {
  expect(fitsHosts(new URL(url), [present(parseHostPattern(pattern), "a pattern")])).toBe(fits);
});

test.each(["", "*", "a b", "example.com/path", "user@example.com", "a.*.com", "example.com:99999"])(
  "%j is no host pattern",
  (text) => {
    expect(parseHostPattern(text)).toBeUndefined();
  },
);

test("a secret is masked as itself, in a URL and in JSON, wherever it stands in a line", () => {
  const secrets = fc
    .string({ unit: "grapheme-composite", minLength: 1, maxLength: 20 })
    .map((middle) => `k3y${middle}z9Q`);
  fc.assert(
    fc.property(
      secrets,
      fc.constantFrom<(text: string) => string>(String, encodeURIComponent, JSON.stringify),
      (secret, encode) => {
        const redactor = new Redactor();
        redactor.add(secret, "{{KEY}}");
        const line = redactor.inLines(`[4] button ${quote(`before ${encode(secret)} after`)}`);
        expect(line).toMatch(/^\[4\] button "before (\\")?\{\{KEY\}\}(\\")? after"$/);
      },
    ),
    {
      seed: 1,
      numRuns: 500,
      examples: [..."\t\n\u00a0\u3000"].map((space): [string, (text: string) => string] => [
        `k3y${space}z9Q`,
        encodeURIComponent,
      ]),
    },
  );
});

test("a short secret leaves our own numbers and longer ones alone", () => {
  const redactor = new Redactor();
  redactor.add("123", "{{CVC}}");
  expect(redactor.inLines('[123] textbox "Order 41234" = "123"')).toBe('[123] textbox "Order 41234" = "{{CVC}}"');
});
