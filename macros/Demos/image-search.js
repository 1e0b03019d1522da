// Cuts an image out of a canvas, and finds it again after it has moved.
const PAGE = `<title>Buoy</title><body style="margin: 0"><canvas id=sea width=600 height=200></canvas><p id=hits>0</p><script>
const pen = sea.getContext("2d");
let left = 20;
function draw() {
  pen.clearRect(0, 0, 600, 200);
  ["crimson", "gold", "navy"].forEach((colour, ring) => {
    pen.fillStyle = colour;
    pen.beginPath();
    pen.arc(left + 30, 100, 28 - ring * 9, 0, 7);
    pen.fill();
  });
}
sea.onclick = ({ offsetX }) => Math.abs(offsetX - left - 30) < 28 && (hits.textContent++, left += 150, draw());
draw();
</script>`;

uiv.goto(`data:text/html,${encodeURIComponent(PAGE)}`);
const image = uiv.shot.area({ x: 20, y: 70, width: 60, height: 60 }, `demo-buoy-${Date.now()}`);
try {
  for (let hit = 0; hit < 3; hit++) uiv.browser.click(uiv.findImage(image));
} finally {
  uiv.files.remove(image);
}
uiv.result(Number(uiv.$("#hits").text));
