// MOO highlighting and indentation for the cells of JupyterLab and Jupyter Notebook.
//
// This is a prebuilt extension written by hand, so there is no build step. JupyterLab loads it as a module
// federation container: `init` is given the host's shared packages, and `get` gives the plugin.
(function () {
  "use strict";

  const words = (text) => new Set(text.split(" "));
  const STEP = 2;
  const OPENERS = words("if for while fork try do");
  const CLAUSES = words("elseif else except finally");
  const CLOSERS = words("endif endfor endwhile endfork endtry endverb endmethod endobject endat");
  const KEYWORDS = words("in any return break continue");
  // These are reserved only at the start of a line, and not before what follows a variable.
  const DECLARATIONS = words(
    "object define property override verb method parents var ignore raise at num str list map obj err",
  );
  const DECLARING_OPENERS = words("object verb method at");
  const PRESET = words("this caller verb args player argstr dobj dobjstr prepstr iobj iobjstr me here");
  const CONSTANTS = words("NUM INT FLOAT STR LIST OBJ ERR MAP ANON WAIF BOOL true false");
  const DEDENTING = new RegExp(`^\\s*(?:(?:${[...CLAUSES, ...CLOSERS].join("|")})\\b|[)\\]}])`, "i");

  function startState() {
    return {
      open: [], // For each block and bracket, the indent of the line that opened it, and the level outside it.
      level: 0, // The indent of the next line.
      dangling: false, // The last token was an operator, so the next line goes on from it.
      inComment: false,
      inVerb: false, // In the body of %%verb or @program, where all is code.
      inTest: false, // In the body of %%test, where a line may say what a player must see.
      line: "code", // Or "arguments" after a magic, or "command" after a prompt or such a player's name.
      before: "", // The line's last token.
    };
  }

  // A line that is not code: a magic, a player's command, or the period that ends a body.
  function lineStart(stream, state) {
    if (stream.match(/^\s*\.\s*$/)) {
      Object.assign(state, startState());
      return "meta";
    }
    if (state.open.length || state.dangling || state.inVerb) return null;
    const magic = stream.match(/^\s*%%?[A-Za-z_]\w*/);
    if (magic) {
      Object.assign(state, { line: "arguments", level: 0, inVerb: /%%verb$/i.test(magic[0]) });
      state.inTest ||= /%%test$/i.test(magic[0]);
      return "meta";
    }
    if (state.inTest && stream.match(/^\s*\w[\w.-]*[:~](?:\s|$)/)) {
      state.line = "command";
      return "preset";
    }
    if (state.inTest && stream.match(/^\s*#(?:\s.*)?$/)) return "comment";
    if (stream.match(/^\s*(?:\w[\w.-]*>(?: |$)|>(?!=) ?|(?=@))/)) {
      state.inVerb = Boolean(stream.match(/^\s*[@.]prog\w*#?\s+\S.*:\S/i, false));
      Object.assign(state, { line: stream.peek() === ";" ? "arguments" : "command", level: 0 });
      stream.match(/^@\S*/);
      return "prompt";
    }
    return null;
  }

  function enter(stream, state) {
    if (state.line !== "code") return;
    state.open.push({ indent: stream.indentation(), level: state.level });
    state.level = stream.indentation() + STEP;
  }

  function leave(state) {
    if (state.line === "code" && state.open.length) state.level = state.open.pop().level;
  }

  function name(stream, state, text) {
    const word = text.toLowerCase();
    const called = stream.match(/^\s*\(/, false);
    if (state.before === "." || state.before === ":") return called || state.before === ":" ? "verb" : "property";
    if (state.line !== "code") return null;
    if (word === "do" && !stream.match(/^\s*$/, false)) return null; // COOL's loop, but a MOO variable.
    if (word === "while" && state.before === "" && stream.match(/^\s*\(.*\)\s*;\s*$/, false)) leave(state);
    else if (OPENERS.has(word)) enter(stream, state);
    else if (word === "blocked" && stream.match(/^\s+method\b/i)) enter(stream, state);
    else if (word === "to" && state.before === ")") return "keyword"; // COOL's `pass() to #1`.
    else if (CLOSERS.has(word)) leave(state);
    else if (CLAUSES.has(word)) state.level = stream.indentation() + STEP;
    else if (state.before === "" && DECLARATIONS.has(word) && stream.match(/^\s+(?!in\b)["#$\w(]/, false)) {
      // COOL's `verb "get" = take;` has no body.
      if (DECLARING_OPENERS.has(word) && !stream.match(/^.*;\s*$/, false)) enter(stream, state);
    } else if (!KEYWORDS.has(word)) {
      if (called) return "builtin";
      if (/^e_/.test(word) || CONSTANTS.has(text)) return "atom";
      return PRESET.has(word) ? "preset" : null;
    }
    return "keyword";
  }

  function solid(stream, state) {
    if (stream.match(/^"(?:[^"\\]|\\.)*"?/)) return "string";
    if (stream.match(/^#-?\d+(?:@\w+)?/)) return "atom";
    if (stream.match(/^\$[A-Za-z_]\w*/)) return "preset";
    if (stream.match(/^[A-Za-z_]\w*/)) return name(stream, state, stream.current());
    if (stream.match("..")) return "operator";
    if (stream.match(/^(?:\d+(?:\.(?!\.)\d*)?|\.\d+)(?:e[-+]?\d+)?/i)) return "number";
    if (stream.match(/^[|&^]\.(?!\d)/)) return "operator"; // ToastStunt's, on bits.
    const symbol = stream.next();
    if ("([{`".includes(symbol)) enter(stream, state);
    else if (")]}'".includes(symbol)) leave(state);
    else if ("+-*/%^=<>!?|&@~".includes(symbol) && state.line === "code") return "operator";
    return null;
  }

  function token(stream, state) {
    if (stream.sol()) {
      Object.assign(state, { line: "code", before: "", level: stream.indentation() });
      const style = state.inComment ? null : lineStart(stream, state);
      if (style) return style;
    }
    if (state.line === "command") {
      stream.skipToEnd();
      return null;
    }
    if (state.inComment || (state.line === "code" && stream.match("/*"))) {
      state.inComment = !stream.match(/^.*?\*\//);
      if (state.inComment) stream.skipToEnd();
      return "comment";
    }
    if (stream.eatSpace()) return null;
    if (state.line === "code" && !state.inVerb && stream.match(/^\/\/.*/)) return "comment";
    if (state.line === "code" && !state.open.length && stream.match(/^\?\??\s*$/)) return "meta";
    const style = solid(stream, state);
    // In `a ? b | c` and `owner: wizard`, a space shows that no verb's name follows.
    state.before = stream.current() === ":" && stream.peek() === " " ? " " : stream.current();
    state.dangling = style === "operator";
    return style;
  }

  function indent(state, textAfter) {
    if (/^\s*\.\s*$/.test(textAfter)) return 0;
    return DEDENTING.test(textAfter) && state.open.length ? state.open.at(-1).indent : state.level;
  }

  function support(language, { Prec }, { tags }) {
    const mode = language.StreamLanguage.define({
      name: "moo",
      startState,
      token,
      indent,
      copyState: (state) => ({ ...state, open: [...state.open] }),
      tokenTable: {
        prompt: tags.heading,
        preset: tags.special(tags.variableName),
        builtin: tags.standard(tags.variableName),
        property: tags.propertyName,
        verb: tags.definition(tags.variableName),
      },
      languageData: {
        indentOnInput: new RegExp(`${DEDENTING.source}$`, "i"),
        commentTokens: { block: { open: "/*", close: "*/" } },
        closeBrackets: { brackets: ["(", "[", "{", '"'] },
      },
    });
    const unit = Prec.highest(language.indentUnit.of(" ".repeat(STEP)));
    return new language.LanguageSupport(mode, [language.indentOnInput(), unit]);
  }

  let scope;

  async function shared(name) {
    const factory = await Object.values(scope[name])[0].get();
    return factory();
  }

  window._JUPYTERLAB = window._JUPYTERLAB || {};
  window._JUPYTERLAB.moolab = {
    init(sharedScope) {
      scope = sharedScope;
    },
    async get() {
      const packages = ["@jupyterlab/codemirror", "@codemirror/language", "@codemirror/state", "@lezer/highlight"];
      const [codemirror, ...parts] = await Promise.all(packages.map(shared));
      const plugin = {
        id: "moolab:language",
        description: "Highlights and indents MOO.",
        autoStart: true,
        requires: [codemirror.IEditorLanguageRegistry],
        activate(app, languages) {
          const names = { name: "moo", displayName: "MOO", mime: "text/x-moo", extensions: ["moo"] };
          languages.addLanguage({ ...names, support: support(...parts) });
        },
      };
      return () => ({ __esModule: true, default: plugin });
    },
  };
})();
