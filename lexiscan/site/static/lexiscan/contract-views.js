// Two ways to show a contract. Each draws marks ({start, end, look, title}) and reports what the reader selects.
// Offsets count characters as the server does, so `letters` is an array of code points.

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function reveal(holder, target) {
  if (!target) return;
  holder.scrollTop += target.getBoundingClientRect().top - holder.getBoundingClientRect().top - holder.clientHeight / 3;
  holder.scrollIntoView({ block: "nearest" });
}

export class TextView {
  constructor(holder, letters, onSelect) {
    Object.assign(this, { holder, letters, sheet: element("article", "sheet contract") });
    document.addEventListener("selectionchange", () => {
      const selection = getSelection();
      if (selection.isCollapsed || !this.sheet.contains(selection.getRangeAt(0).commonAncestorContainer)) return;
      const { startContainer, startOffset, endContainer, endOffset } = selection.getRangeAt(0);
      onSelect({ start: this.offsetOf(startContainer, startOffset), end: this.offsetOf(endContainer, endOffset) }, false);
    });
  }

  offsetOf(node, offset) {
    const before = new Range();
    before.setStart(this.sheet, 0);
    before.setEnd(node, offset);
    return [...before.toString()].length;
  }

  open() {
    this.holder.replaceChildren(this.sheet);
  }

  draw(marks) {
    const edges = [...new Set([0, this.letters.length, ...marks.flatMap(({ start, end }) => [start, end])])].sort((a, b) => a - b);
    const pieces = document.createDocumentFragment();
    edges.slice(1).forEach((end, index) => {
      const text = this.letters.slice(edges[index], end).join("");
      const top = marks.findLast((mark) => mark.start < end && end <= mark.end);
      pieces.append(top ? Object.assign(element("mark", top.look, text), { title: top.title ?? "" }) : text);
    });
    this.sheet.replaceChildren(pieces);
  }

  goTo(place, look) {
    reveal(this.holder, this.sheet.querySelector(`.${look}`));
  }
}

export class PageView {
  constructor(holder, extents, onSelect) {
    Object.assign(this, { holder, marks: [] });
    this.pages = extents.map(([start, end], index) => ({ start, end, number: index + 1, sheet: element("div", "sheet") }));
    const near = new IntersectionObserver(
      (seen) => seen.forEach(({ isIntersecting, target }) => isIntersecting && this.load(this.pageOf(target))),
      { root: holder, rootMargin: "600px" },
    );
    for (const { sheet } of this.pages) near.observe(sheet);

    let first = null;
    const reach = (word) => onSelect({ start: Math.min(first[0], word[0]), end: Math.max(first[1], word[1]) }, true);
    holder.addEventListener("pointerdown", (event) => {
      first = holder.onclick = null;
      if (event.button !== 0 || !this.pageOf(event.target)) return;
      // With Shift, or on a touch screen where dragging scrolls, a second press extends the selection.
      const selected = this.marks.find(({ look }) => look === "selected");
      const [word, extend] = [this.wordAt(event, 4), selected && (event.shiftKey || event.pointerType === "touch")];
      first = word && (extend ? [selected.start, selected.end] : word);
      if (event.pointerType === "touch") holder.onclick = () => (word ? reach(word) : onSelect(null, true));
      else if (word) reach(word);
      else onSelect(null, true);
    });
    holder.addEventListener("pointermove", (event) => {
      const word = first && event.buttons === 1 && event.pointerType !== "touch" && this.wordAt(event, Infinity);
      if (word) reach(word);
    });
  }

  pageOf(node) {
    return this.pages.find(({ sheet }) => sheet.contains(node));
  }

  wordAt({ target, clientX, clientY }, within) {
    const page = this.pageOf(target);
    if (!page?.words) return null;
    const frame = page.sheet.getBoundingClientRect();
    const [x, y] = [((clientX - frame.left) * page.width) / frame.width, ((clientY - frame.top) * page.height) / frame.height];
    let nearest = null;
    for (const word of page.words) {
      const [, , x0, y0, x1, y1] = word;
      const distance = Math.max(x0 - x, 0, x - x1) + (within === Infinity ? 20 : 1) * Math.max(y0 - y, 0, y - y1);
      if (distance < (nearest?.distance ?? within)) nearest = { word, distance };
    }
    return nearest?.word;
  }

  open() {
    this.holder.replaceChildren(...this.pages.map(({ sheet }) => sheet));
  }

  load(page) {
    return (page.loading ??= (async () => {
      const failure = element("p", "empty", `Page ${page.number} cannot be shown. Choose “Show the text”, or download the original.`);
      const response = await fetch(`pages/${page.number}.json`).catch(() => null);
      if (!response?.ok || response.redirected) return page.sheet.replaceChildren(failure);
      Object.assign(page, await response.json());
      page.sheet.style.aspectRatio = `${page.width} / ${page.height}`;
      page.picture = Object.assign(new Image(), { src: `pages/${page.number}.jpg`, alt: `Page ${page.number}` });
      page.picture.onerror = () => page.sheet.replaceChildren(failure);
      page.layer = element("div", "marks");
      page.sheet.append(page.picture, page.layer);
      this.drawPage(page);
    })());
  }

  draw(marks) {
    this.marks = marks;
    for (const page of this.pages) if (page.words) this.drawPage(page);
  }

  drawPage(page) {
    page.layer.replaceChildren();
    for (const mark of this.marks) {
      for (const [x0, y0, x1, y1] of linesOf(page.words, mark)) {
        const box = Object.assign(element("span", `box ${mark.look}`), { title: mark.title ?? "" });
        const [across, down] = [(x) => `${(100 * x) / page.width}%`, (y) => `${(100 * y) / page.height}%`];
        Object.assign(box.style, { left: across(x0), top: down(y0), width: across(x1 - x0), height: down(y1 - y0) });
        page.layer.append(box);
      }
    }
  }

  async goTo(place, look) {
    const page = this.pages.find(({ end }) => place.start < end) ?? this.pages.at(-1);
    await this.load(page);
    reveal(this.holder, page.sheet.querySelector(`.${look}`) ?? page.sheet);
  }
}

// One box for each line of the mark. A word that is marked in part is cut in proportion.
function linesOf(words, mark) {
  const lines = [];
  for (const [start, end, x0, y0, x1, y1] of words) {
    if (end <= mark.start || mark.end <= start) continue;
    const at = (offset) => x0 + ((x1 - x0) * (offset - start)) / (end - start);
    const [left, right] = [at(Math.max(start, mark.start)), at(Math.min(end, mark.end))];
    const [line, middle] = [lines.at(-1), (y0 + y1) / 2];
    if (line && line[1] < middle && middle < line[3] && left >= line[0]) {
      line.splice(1, 3, Math.min(line[1], y0), Math.max(line[2], right), Math.max(line[3], y1));
    } else lines.push([left, y0, right, y1]);
  }
  return lines;
}
