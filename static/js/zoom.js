// Zooms the picture of a shared tree about the middle of its frame.
const frame = document.querySelector(".picture");
const image = frame?.querySelector("img");

function zoom(factor) {
  const across = (frame.scrollLeft + frame.clientWidth / 2) / frame.scrollWidth;
  const down = (frame.scrollTop + frame.clientHeight / 2) / frame.scrollHeight;
  image.style.width = factor ? `${Math.min(image.width * factor, 4 * image.naturalWidth)}px` : "";
  frame.classList.toggle("zoomed", factor > 0);
  frame.scrollTo(across * frame.scrollWidth - frame.clientWidth / 2, down * frame.scrollHeight - frame.clientHeight / 2);
}

for (const button of document.querySelectorAll("[data-zoom]")) {
  button.addEventListener("click", () => zoom(Number(button.dataset.zoom)));
}
