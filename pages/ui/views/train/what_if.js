// Mounts the what-if screen of maxent_core/whatif, and fetches its frames as they are worked out.
const POLL_MILLISECONDS = 250;
const SLOWEST_POLL_MILLISECONDS = 2000;

async function fetchFrames(mounted, address) {
  let [count, pause, hasEnded] = [0, POLL_MILLISECONDS, false];
  while (!hasEnded && mounted.address === address) {
    if (mounted.screen.element.isConnected) {
      const answer = await fetch(`${address}?from=${count}`).then(
        (reply) => reply.json(),
        () => ({ ended: false, progress: [] }),
      );
      if (mounted.address !== address) return;
      const frames = answer.progress;
      [count, hasEnded] = [count + frames.length, answer.ended];
      // A busy server makes no progress here, and is asked less often.
      pause = frames.length ? POLL_MILLISECONDS : Math.min(1.3 * pause, SLOWEST_POLL_MILLISECONDS);
      if (frames.length || hasEnded) await mounted.screen.receive(frames, hasEnded);
    }
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

// One screen lasts as long as its data, so that neither a new run nor a visit to another page
// loses what was typed or chosen in it.
function mount(parent, rows) {
  let mounted = window.maxentWhatIf;
  if (mounted?.rows !== rows) {
    mounted?.screen.element.remove();
    if (mounted) mounted.address = null;
    mounted = window.maxentWhatIf = { rows, screen: new WhatIfScreen(parent) };
  }
  if (mounted.screen.element.parentNode !== parent) parent.append(mounted.screen.element);
  return mounted;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const mounted = mount(parentElement, data.rows);
  const { screen } = mounted;
  screen.makeRun = (setting, stop) => setTriggerValue("released", [setting, stop]);
  screen.runs = data.runs;
  screen.offerPins({ ...data.pins, change: (row, label) => setTriggerValue("pin", [row, label]) });
  if (data.content && data.id !== mounted.id) {
    Object.assign(mounted, { id: data.id, address: data.address });
    screen.show(JSON.parse(data.content));
    if (data.address) fetchFrames(mounted, data.address);
    else screen.receive([], true);
  } else if (data.content && data.releases !== mounted.releases) {
    screen.reset();
  }
  if (data.content) mounted.releases = data.releases;
  screen.watch(data.live);
}
