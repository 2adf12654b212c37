// What generated forms gain from JavaScript. Each form works without it.
(() => {
  "use strict";

  // A branch with no fields yet gets them as soon as it is clicked, and a chosen file goes up at once.
  document.addEventListener("change", ({ target }) => {
    if (target.matches(".sheet [type=file]") && target.files.length) {
      target.parentElement.querySelector("[data-uploads]").click();
    }
  });
  document.addEventListener("click", ({ target, detail }) => {
    const link = target.closest(".sheet .error-summary a");
    if (link) {
      // Show the label and the message too, not only the control.
      const control = document.getElementById(decodeURIComponent(link.hash.slice(1)));
      requestAnimationFrame(() => control?.closest(".field, td")?.scrollIntoView({ block: "center" }));
    } else if (detail > 0) {
      target.closest(".sheet .branch > .check")?.parentElement.querySelector(":scope > .revealed > [data-opens]")?.click();
    }
  });

  if (CSS.supports("color", "attr(data-color type(<color>))")) return;
  const properties = { color: "--ink", background: "background", font: "font-family", size: "font-size", width: "--field-width", panel: "--panel" };
  const applyStyles = () => {
    for (const [name, property] of Object.entries(properties)) {
      for (const element of document.querySelectorAll(`.sheet[data-${name}], .sheet [data-${name}]`)) {
        element.style.setProperty(property, element.dataset[name].replace(/^\d+$/, "$&px"));
      }
    }
  };
  applyStyles();
  document.addEventListener("htmx:load", applyStyles);
})();
