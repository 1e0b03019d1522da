// Fills in a form for each row of a table, and reads the page's answer back.
const PAGE = `<title>Corner Bakery</title><h1>Order a loaf</h1>
<form onsubmit="orders.insertAdjacentElement('beforeend', document.createElement('li')).textContent =
  this.customer.value + ': ' + this.bread.value; this.reset(); return false">
<label>Name <input name=customer></label> <label>Bread <select name=bread><option>Baguette<option>Rye</select></label>
<button>Place order</button></form><ol id=orders></ol>`;

uiv.goto(`data:text/html,${encodeURIComponent(PAGE)}`);
for (const [name, bread] of [
  ["Table 1", "Rye"],
  ["Table 2", "Baguette"],
]) {
  uiv.page.fill('textbox "Name"', name);
  uiv.page.selectOption('combobox "Bread"', bread);
  uiv.page.click('button "Place order"');
}
uiv.result(uiv.$$("#orders li").map((order) => order.text));
