/** A small order form with the traps that fool other tools. */
export const DEMO_PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>Corner Bakery</title>
<style>
  body { font: 16px system-ui; max-width: 26rem; margin: 3rem auto; }
  label { display: block; margin: 0.8rem 0; }
</style>
<h1>Order a loaf</h1>
<form>
  <label>Name <input name="name"></label>
  <label>Bread <select name="bread"><option>Baguette</option><option>Rye</option><option>Sourdough</option></select></label>
  <label><input type="checkbox" name="sliced"> Sliced</label>
  <label>Coupon <input name="coupon" maxlength="6"></label>
  <button type="button">Save for later</button>
  <button>Place order</button>
</form>
<p role="status"></p>
<script>
  document.forms[0].onsubmit = (event) => {
    event.preventDefault();
    setTimeout(async () => {
      const response = await fetch("/orders", { method: "POST", body: new URLSearchParams(new FormData(event.target)) });
      document.querySelector("[role=status]").textContent = await response.text();
    }, 300);
  };
</script>
</html>`;
