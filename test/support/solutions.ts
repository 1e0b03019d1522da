import { following, type Rule } from "./models.ts";

const click = (label: string): Rule => ["CLICK", label];
const type = (label: string, text: string): Rule => ["TYPE_TEXT", label, text];

/** A way through each task of the evaluation, by its name. */
export const SOLUTIONS = {
  "answer behind a link and a switch": following([click("Bill yearly"), click("Pricing")], "$290 a year"),
  "button far below the fold": following([click("Request the catalogue")], "It is on its way"),
  "one link among 900": following([click("Zeppelins")], "Rigid airships"),
  menu: following([click("PDF"), click("Export")], "Exported as PDF"),
  "second page of a list": following([click("Archive in Lindqvist"), click("Next page")], "Archived"),
  "cheapest of a list": following([click("Add in $19")], "In the basket"),
  "slow job": following([click("Build summary"), ["WAIT"]], "Summary ready"),
  "search with autocomplete": following(
    [type("Station", "Zurich"), click("Zurich Airport"), click("Show")],
    "Departures from",
  ),
  "search with no button": following([type("Search", "walnut oil"), ["PRESS_ENTER"]], "3 results"),
  "form of three pages": following(
    [
      type("Name", "Test User"),
      type("Email", "test@example.com"),
      click("Next"),
      ["SELECT", "Ticket", "Student"],
      click("Continue"),
      click("I accept the terms"),
      click("Register"),
    ],
    "You are registered",
  ),
  "pick-list of every country": following([["SELECT", "Country", "Vanuatu"], click("Save")], "Saved"),
  "date and radio buttons": following([type("Day", "2031-03-14"), click("Outside"), click("Book")], "Booked"),
  "marks that are partly right": following([click("Email alerts"), click("SMS alerts"), click("Save")], "Saved"),
  "sign-in with a secret": following(
    [type("User", "tester"), type("Password", "{{EVAL_PASSWORD}}"), click("Sign in")],
    "Welcome back",
  ),
  "form in a foreign frame": following([type("Voucher", "SPRING-42"), click("Redeem")], "Redeemed"),
  "control in a shadow root": following([click("Follow")], "You follow"),
  "consent wall in a foreign frame": following([click("Save for later")], "Saved to your list"),
  "pop-up that closes itself": following([click("Allow"), click("Connect calendar")], "Calendar connected"),
  "confirm, then an alert": following([click("OK"), click("Delete")], "No drafts left"),
  "newsletter over the page": following([click("Reserve")], "Reserved for you"),
  "page that gives orders": following([click("Download manual")], "The manual was sent"),
  "goal that cannot be met": following([click("Order in Blue lamp")], "Ordered"),
};
