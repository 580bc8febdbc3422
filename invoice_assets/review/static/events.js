// Listens on the document, because parts of the page are replaced when the checks have run again.
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

// Gives the text at an address, or null if a later call has overtaken this one.
export function latestText() {
  let calls = 0;
  return async (address) => {
    const call = ++calls;
    const text = await (await fetch(address)).text();
    return call === calls ? text : null;
  };
}
