// Clicks a word that exists only as pixels in a canvas, and reads the answer in the same way.
const PAGE = `<title>Control room</title><canvas id=board width=500 height=120></canvas><script>
const pen = board.getContext("2d");
pen.font = "24px sans-serif";
pen.fillText("Abort", 20, 40);
pen.fillText("Launch", 220, 40);
board.onclick = ({ offsetX }) => pen.fillText(offsetX > 200 ? "Lift off" : "Stopped", 20, 100);
</script>`;

uiv.goto(`data:text/html,${encodeURIComponent(PAGE)}`);
uiv.log(uiv.ocr.read());
uiv.browser.click(uiv.ocr.findText("Launch"));
uiv.result(uiv.ocr.findText("Lift off").text);
