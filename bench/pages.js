import { PYTHON_DOCS, serveSwaggerUi } from "../test/support/site.ts";

export const FIELDS = [
  { verb: "type", name: "First name", text: "Ada" },
  { verb: "type", name: "Last name", text: "Byron" },
  { verb: "type", name: "Email", text: "ada@example.com" },
  { verb: "type", name: "Phone", text: "5550100" },
  { verb: "type", name: "Street", text: "12 Engine Row" },
  { verb: "type", name: "City", text: "London" },
  { verb: "type", name: "Postcode", text: "N1 9GU" },
  { verb: "type", name: "Company", text: "Analytical" },
  { verb: "select", name: "Country", text: "Japan" },
  { verb: "check", name: "Terms" },
];

const CONTROLS = {
  type: (name) => `<input name="${name}">`,
  select: (name) => `<select name="${name}"><option>Chile<option>France<option>Japan</select>`,
  check: (name) => `<input type="checkbox" name="${name}">`,
};

function table(rows) {
  const row = (i) =>
    `<tr id="r${i}"><td>${i}<td>Customer ${i}<td>customer${i}@example.com<td>$${(i * 37) % 1000}<td><button>Edit</button>`;
  return `<title>Customers</title><h1>Customers</h1><table><tr><th>No<th>Name<th>Email<th>Balance<th>${Array.from({ length: rows }, (_, i) => row(i + 1)).join("")}</table>`;
}

/** Each page with text that a true snapshot of it holds, and the places where Handeye is measured on it. */
export function servePages(site) {
  const done = site.page("<title>Done</title><h1>Order received</h1><button>Print</button>", "/order");
  const docs = site.folder("docs", PYTHON_DOCS);
  const rowPlaces = (rows) =>
    [0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 0.001].map((share) => [`#r${rows * share}`, `Customer ${rows * share}`]);
  return {
    form: {
      url: site.page(`<title>Order</title><h1>Order</h1><form method="post" action="${done}">
        ${FIELDS.map(({ verb, name }) => `<p><label>${name} ${CONTROLS[verb](name)}</label></p>`).join("")}
        <input type="hidden" name="clicks" value="0">
        <button type="button" onclick="out.textContent = 'Items: ' + ++form.clicks.value">Add item</button> <button>Submit</button>
        </form><p id="out">Items: 0</p>`),
      holds: "Postcode",
    },
    swagger: { url: serveSwaggerUi(site), holds: "Shelter API" },
    functions: { url: `${docs}/library/functions.html`, holds: "Built-in Functions" },
    stdtypes: {
      url: `${docs}/library/stdtypes.html`,
      holds: "Built-in Types",
      places: [
        ["#built-in-types", "The following sections describe"],
        ["#numeric-types-int-float-complex", "three distinct numeric types"],
        ["#common-sequence-operations", "supported by most sequence types"],
        ["#str.removeprefix", "If the string starts with"],
        ["#printf-style-bytes-formatting", "exhibit a variety of quirks"],
        ["#mapping-types-dict", "Mappings are mutable objects"],
        ["#special-attributes", "special read-only attributes"],
      ],
    },
    table: { url: site.page(table(5000)), holds: "Edit", places: rowPlaces(5000) },
    hugeTable: { url: site.page(table(50_000)), holds: "Edit", places: rowPlaces(50_000) },
  };
}
