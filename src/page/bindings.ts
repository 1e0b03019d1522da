/** A function that the browser gives to our isolated world alone. It tells the hub what to mask in the tab's logs. */
export const PASSWORD_BINDING = "handeyePassword";
