// Counts what a document's scripts are waiting for, so that it can be read as
// soon as they are done. Each function that starts such a wait is wrapped.
(() => {
  const longestTimer = 3000; // ms; later ones are taken for time limits and refreshes
  const [setTimer, clearTimer, nextFrame, now] = [setTimeout, clearTimeout, requestAnimationFrame, performance.now.bind(performance)];
  const postTask = scheduler.postTask.bind(scheduler);
  const replaceState = history.replaceState.bind(history);
  const channel = new MessageChannel();
  const postMessage = channel.port2.postMessage.bind(channel.port2);

  // Without a window these are 0, which a page may take for a telephone's.
  window.outerWidth ||= screen.width;
  window.outerHeight ||= screen.height;

  // Chromium crashes when a frame starts a connection that a header has blocked.
  if (window !== top) {
    delete window.RTCPeerConnection;
    delete window.webkitRTCPeerConnection;
  }

  // A script of the last page may have outlived halt, so this one clears up too.
  const betweenPages = location.origin + "/trawl-between-pages";
  if (window === top && window.navigation?.activation?.from?.url === betweenPages) clearUp();

  function clearUp() {
    window.name = "";
    for (const storage of [sessionStorage, localStorage]) storage.clear();
  }

  const pending = new Set();
  const intervals = new Map(); // their periods, by id
  const shadowRoots = new Set(); // of WeakRefs
  let events = 0; // anything that shows a script at work
  let untracked = false; // work was begun whose end cannot be seen
  let forgot = false; // some was left out of pending before it ended
  let watchesLayout = false;

  // after has hook see each call of owner's method, and perhaps replace its result.
  function after(owner, name, hook) {
    if (typeof owner?.[name] !== "function") return;
    owner[name] = new Proxy(owner[name], {
      apply(method, self, args) {
        const result = Reflect.apply(method, self, args);
        return hook(result, args, self) ?? result;
      },
    });
  }

  function onNew(name, hook) {
    if (!window[name]) return;
    window[name] = new Proxy(window[name], {
      construct(...args) {
        hook();
        return Reflect.construct(...args);
      },
    });
  }

  // begin returns the function that ends the wait.
  function begin(key = {}) {
    pending.add(key);
    events++;
    return () => end(key);
  }

  function end(key) {
    if (pending.delete(key)) events++;
  }

  // A callback is followed by one of ours, which runs right after it.
  after(window, "setTimeout", (id, [, delay]) => {
    if (!(delay > longestTimer)) setTimer(begin("timer" + id), delay);
  });
  after(window, "setInterval", (id, [, period]) => {
    if (!(period > longestTimer)) intervals.set(id, Math.max(+period || 0, 1));
  });
  for (const name of ["clearTimeout", "clearInterval"]) {
    after(window, name, (_, [id]) => {
      end("timer" + id);
      intervals.delete(id);
    });
  }
  after(window, "requestAnimationFrame", () => void nextFrame(begin()));
  // A tab without a window is never told that it is idle, so a timer stands in.
  const [setWatchedTimer, clearWatchedTimer] = [setTimeout, clearTimeout];
  window.cancelIdleCallback = id => clearWatchedTimer(id);
  window.requestIdleCallback = callback => setWatchedTimer(() => {
    const deadline = now() + 50;
    callback({didTimeout: false, timeRemaining: () => Math.max(deadline - now(), 0)});
  }, 10);
  // A transition would stop all frames until the page had been painted.
  for (const owner of [Document.prototype, Element.prototype]) {
    after(owner, "startViewTransition", transition => {
      const done = begin();
      transition.updateCallbackDone.then(done, done);
      transition.ready.catch(() => {});
      transition.skipTransition();
    });
  }
  after(XMLHttpRequest.prototype, "send", (_, __, request) => {
    if (request.readyState === request.OPENED) request.addEventListener("loadend", begin(), {once: true});
  });
  after(MessagePort.prototype, "postMessage", () => void events++);

  for (const [owner, names] of [
    [window, "fetch createImageBitmap"],
    [Response.prototype, "arrayBuffer blob bytes formData json text"],
    [Blob.prototype, "arrayBuffer bytes text"],
    [ReadableStream.prototype, "pipeTo"],
    [ReadableStreamDefaultReader.prototype, "read"],
    [window.WebAssembly, "compile compileStreaming instantiate instantiateStreaming"],
    [window.SubtleCrypto?.prototype, "decrypt deriveBits deriveKey digest encrypt exportKey generateKey importKey sign unwrapKey verify"],
    [window.CacheStorage?.prototype, "has keys match open"],
    [window.Cache?.prototype, "add addAll keys match matchAll put"],
    [window.CookieStore?.prototype, "delete get getAll set"],
    [IDBFactory.prototype, "databases"],
    [window.StorageManager?.prototype, "estimate getDirectory persisted"],
    [window.ServiceWorkerContainer?.prototype, "getRegistration getRegistrations"],
    [Permissions.prototype, "query"],
    [window.LockManager?.prototype, "request"],
    [Scheduler.prototype, "postTask yield"],
  ]) {
    for (const name of names.split(" ")) after(owner, name, promise => promise.finally(begin()));
  }

  const loseTrack = () => void (untracked = true);
  for (const name of ["Worker", "SharedWorker", "FileReader"]) onNew(name, loseTrack);
  for (const name of ["open", "deleteDatabase"]) after(IDBFactory.prototype, name, loseTrack);
  after(ReadableStream.prototype, Symbol.asyncIterator, loseTrack);
  for (const name of ["IntersectionObserver", "ResizeObserver"]) onNew(name, () => watchesLayout = true);

  const changes = new MutationObserver(() => events++);
  const observe = root => changes.observe(root, {subtree: true, childList: true, characterData: true, attributes: true});
  observe(document);
  after(Element.prototype, "attachShadow", root => {
    shadowRoots.add(new WeakRef(root));
    observe(root);
  });

  const roots = () => [document, ...[...shadowRoots].map(ref => ref.deref()).filter(root => root?.isConnected)];
  const busy = () => pending.size > 0 || document.readyState !== "complete";
  const sleep = ms => new Promise(done => setTimer(done, ms));
  const painted = () => new Promise(done => nextFrame(() => nextFrame(done)));
  const isPlaying = a => a.playState === "running" && a.effect?.getComputedTiming().endTime <= longestTimer;

  // drained resolves once the tasks that are queued have run.
  async function drained() {
    if (watchesLayout) await painted();
    await new Promise(done => {
      channel.port1.onmessage = done;
      postMessage(0);
    });
    await postTask(() => {}, {priority: "background"});
  }

  function state() {
    const s = {Busy: busy(), Events: events, Period: Math.ceil(Math.max(0, ...intervals.values())), Elements: 0, Text: 0};
    s.Untracked = untracked || document.getAnimations().some(isPlaying);
    for (const root of roots()) {
      s.Elements += root.querySelectorAll("*").length;
      s.Text += (root.documentElement ?? root).textContent?.length ?? 0;
    }
    return s;
  }

  // rest returns the state once nothing is pending, or after a time limit.
  async function rest(limit) {
    for (const until = now() + limit; now() < until;) {
      if (busy()) {
        await sleep(4);
        continue;
      }
      const before = events;
      let timer;
      const late = new Promise(done => timer = setTimer(done, 10 * limit, true));
      const starved = await Promise.race([drained(), late]);
      clearTimer(timer);
      if (!starved && events === before) return state();
    }
    return {...state(), Busy: true};
  }

  function scrollers() {
    const panels = roots().flatMap(root => [...root.querySelectorAll("*")])
      .filter(e => e.scrollHeight > e.clientHeight && /auto|scroll/.test(getComputedStyle(e).overflowY));
    return [...new Set([document.scrollingElement ?? document.documentElement, ...panels])];
  }

  let departures = new Map(); // where each scroller was before the last scroll

  // scroll moves the page and its panels: to the "end", one "step" towards it, or
  // "back". It resolves, to whether all are at their ends, once the page has been
  // painted there, and so has had its events.
  async function scroll(how) {
    const endOf = e => e.scrollHeight - e.clientHeight;
    const all = scrollers();
    const move = async place => {
      for (const e of all) e.scrollTo({top: place(e), behavior: "instant"});
      await Promise.race([painted(), sleep(window === top ? 10000 : 200)]); // a hidden frame is never painted
    };
    if (how === "back") {
      await move(e => departures.get(e) ?? 0);
      return false;
    }
    departures = new Map(all.map(e => [e, e.scrollTop]));
    const stride = e => how === "end" ? Infinity : 0.75 * Math.min(e.clientHeight, innerHeight);
    const goals = new Map(all.map(e => [e, Math.min(e.scrollTop + stride(e), endOf(e))]));
    const arrives = all.every(e => goals.get(e) >= endOf(e) - 1);
    if (all.every(e => e.scrollTop >= endOf(e) - 1)) {
      await move(e => endOf(e) - e.clientHeight); // away first, as only arriving fires an event
    }
    await move(e => goals.get(e));
    return arrives;
  }

  // forget stops waiting for what has been begun so far.
  function forget() {
    forgot ||= pending.size > 0;
    pending.clear();
    intervals.clear();
    return true;
  }

  // halt drops the document with its listeners, timers and storage, and reports
  // whether that is sure to have ended its scripts.
  async function halt() {
    document.open();
    watchesLayout = false;
    document.close();
    await drained(); // custom elements and observers have had their last word
    const before = events;
    await drained();
    const ended = events === before && pending.size === 0 && !untracked && !forgot;
    for (let id = setTimer(() => {}); id > 0; id--) clearTimer(id);
    // From another address, the next page is loaded even if it has this one's.
    replaceState(null, "", betweenPages);
    clearUp();
    return ended;
  }

  Object.defineProperty(window, Symbol.for("trawl"), {value: {state, rest, scroll, forget, halt}});
})();
