// A JupyterLab extension that saves as you type, and reopens where you left off.
// It imports nothing, so it needs no build step.
(() => {
  const NAME = "react-course-desk";
  const FIRST_LESSON = "00_start_here.ipynb";
  const DELAY = 1000; // milliseconds; well under the server's GRACE
  const NARROW = 1200; // pixels, below which the file list would squeeze the code
  const STYLE = `
    .jp-OutputArea .highlight pre,
    .jp-RenderedMarkdown pre code { white-space: pre-wrap !important }`;

  // Returns a function that has `action` run soon, once for any number of calls.
  // Leaving the window, as for the terminal, runs it at once.
  function soon(action) {
    let timer = null;
    const now = () => {
      if (timer === null) return;
      clearTimeout(timer);
      timer = null;
      action().catch(console.warn);
    };
    window.addEventListener("blur", now);
    document.addEventListener("visibilitychange", now);
    return () => (timer ??= setTimeout(now, DELAY));
  }

  // JupyterLab's own autosave waits ten times as long as its last save took.
  function saveAsTyped(context) {
    // Two saves at once would look like a change on disk, so they queue.
    const save = context.save.bind(context);
    let queue = Promise.resolve();
    context.save = () => (queue = queue.then(save, save));

    const content = () => context.model.toString();
    let saved = context.model.dirty ? null : content();
    const saveChanges = async () => {
      if (context.isDisposed || !context.contentsModel?.writable) return;
      if (content() === saved) return;
      saved = content();
      await context.save();
    };
    const saveSoon = soon(saveChanges);
    context.model.contentChanged.connect(saveSoon);
    saveSoon();
  }

  function inView(notebook, cell) {
    const frame = notebook.node.getBoundingClientRect();
    const box = cell?.node.getBoundingClientRect();
    return box && box.bottom > frame.top + 20 && box.top < frame.bottom;
  }

  // JupyterLab gives up a scroll to a cell that a slow computer has not drawn yet.
  async function goTo(notebook, id) {
    const index = notebook.widgets.findIndex((cell) => cell.model.id === id);
    if (index < 1) return;
    notebook.activeCellIndex = index;
    for (let tries = 0; tries < 20; tries++) {
      await notebook.scrollToItem(index, "start").catch(() => {});
      await new Promise((resolve) => setTimeout(resolve, DELAY / 2));
      if (inView(notebook, notebook.activeCell)) return;
    }
  }

  // A new kernel has run nothing, so yesterday's numbers beside the cells would lie.
  function showAsNotRun(app, panel) {
    const ran = [...panel.model.cells].filter((cell) => cell.executionCount);
    if (!ran.length) return;
    ran.forEach((cell) => (cell.executionCount = null));
    const lesson = panel.title.label;
    const runAbove = {
      label: "Run the cells above",
      commandId: "notebook:run-all-above",
    };
    app.commands.execute("apputils:notify", {
      message: `Python has started afresh, so no cell has run yet in ${lesson}.`,
      type: "info",
      options: { autoClose: false, actions: [runAbove] },
    });
  }

  // The place has a workspace of its own, because JupyterLab gives a blank one to a
  // new tab while yesterday's tab is still open.
  async function loadPlace(app) {
    const { workspaces } = app.serviceManager;
    const { data } = await workspaces.fetch(NAME);
    const place = { lesson: null, cells: {}, kernels: {}, ...data };
    const workspace = { data: place, metadata: { id: NAME } };
    return { place, savePlace: soon(() => workspaces.save(NAME, workspace)) };
  }

  async function keepPlace(app, panel, { place, savePlace }) {
    const { content: notebook, context, sessionContext } = panel;
    await panel.revealed;
    await goTo(notebook, place.cells[context.path]);

    // The place is the selected cell if it is in view, or else the first that is.
    const note = () => {
      const cells = [notebook.activeCell, ...notebook.widgets];
      const cell = cells.find((cell) => inView(notebook, cell));
      if (!notebook.isVisible || !cell) return;
      place.lesson = context.path;
      place.cells[context.path] = cell.model.id;
      savePlace();
    };
    notebook.activeCellChanged.connect(() => requestAnimationFrame(note));
    for (const event of ["scroll", "focusin", "keyup"]) {
      notebook.node.addEventListener(event, note, true);
    }

    await sessionContext.ready;
    const kernel = sessionContext.session?.kernel?.id;
    if (kernel !== place.kernels[context.path]) showAsNotRun(app, panel);
    place.kernels[context.path] = kernel;
    savePlace();
  }

  async function start(app) {
    document.head.appendChild(document.createElement("style")).append(STYLE);
    const memory = await loadPlace(app);
    const lastLesson = memory.place.lesson;
    await app.restored;

    const seen = new WeakSet();
    const watch = async (panel) => {
      const context = panel?.context;
      if (!context || seen.has(context)) return;
      seen.add(context);
      await context.ready;
      saveAsTyped(context);
      if (panel.sessionContext) await keepPlace(app, panel, memory);
    };
    app.shell.currentChanged.connect((_, { newValue }) => watch(newValue));
    watch(app.shell.currentWidget);

    if (window.innerWidth < NARROW) app.shell.collapseLeft();
    const config = document.getElementById("jupyter-config-data");
    if (JSON.parse(config.textContent).treePath) return; // the address names a file
    const open = (path) => app.commands.execute("docmanager:open", { path });
    await open(lastLesson ?? FIRST_LESSON).catch(() => open(FIRST_LESSON));
  }

  // What JupyterLab expects of a prebuilt extension. Starting does not wait for
  // `start`, which itself waits for JupyterLab to have started.
  const activate = (app) => void start(app);
  const plugin = { id: `${NAME}:plugin`, autoStart: true, activate };
  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB[NAME] = {
    init: () => {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
})();
