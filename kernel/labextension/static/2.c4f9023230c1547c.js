"use strict";(self.rspackChunkmoolab=self.rspackChunkmoolab||[]).push([[2],{25(o,e,r){var t=r(26),a=r.n(t),n=r(27),i=(r.n(n))()(a());i.push([o.id,`/* The kernel's HTML has literal colours that do for any page. Here each theme has its own, with a contrast of 4.5. */
body {
  --moo-grey: #5f6368;
  --moo-red: #c5221f;
  --moo-green: #137333;
  --moo-yellow: #8a5a00;
  --moo-blue: #1558d6;
  --moo-magenta: #b0287a;
  --moo-cyan: #00707a;
  --moo-orange: #a84300;
  --moo-purple: #7b3fc4;
  --moo-tint: rgb(128 128 128 / 9%);
}

body[data-jp-theme-light="false"] {
  --moo-grey: #adb2b8;
  --moo-red: #ff9088;
  --moo-green: #7fd494;
  --moo-yellow: #f0c860;
  --moo-blue: #8ab8ff;
  --moo-magenta: #ff9ad2;
  --moo-cyan: #66d4de;
  --moo-orange: #ffb074;
  --moo-purple: #c9a5ff;
  --moo-tint: rgb(128 128 128 / 16%);
}

/* The themes' own colours for these are too faint: objects and errors in the light one, and magics and verbs in the dark. */
:is(.moo-notebook, .moo-world) {
  --jp-mirror-editor-atom-color: var(--moo-magenta);
}

body[data-jp-theme-light="false"] :is(.moo-notebook, .moo-world) {
  --jp-mirror-editor-meta-color: var(--moo-purple);
  --jp-mirror-editor-def-color: var(--moo-blue);
}

.moo-dim,
.moo-grey {
  color: var(--moo-grey) !important;
}

.moo-error,
.moo-removed,
.moo-red {
  color: var(--moo-red) !important;
}

.moo-added,
.moo-green,
.moo-player2 {
  color: var(--moo-green) !important;
}

.moo-warning,
.moo-yellow {
  color: var(--moo-yellow) !important;
}

.moo-hint,
.moo-blue,
.moo-player0,
.moo-generic-prompt {
  color: var(--moo-blue) !important;
}

.moo-magenta,
.moo-player5 {
  color: var(--moo-magenta) !important;
}

.moo-cyan,
.moo-player4 {
  color: var(--moo-cyan) !important;
}

.moo-player1 {
  color: var(--moo-orange) !important;
}

.moo-player3 {
  color: var(--moo-purple) !important;
}

/* Code has the editor's colours. */
.moo-comment {
  color: var(--jp-mirror-editor-comment-color) !important;
}

.moo-keyword,
.moo-operator-word {
  color: var(--jp-mirror-editor-keyword-color) !important;
}

.moo-keyword-constant,
.moo-keyword-type,
.moo-name-constant,
.moo-name-exception {
  color: var(--jp-mirror-editor-atom-color) !important;
}

.moo-keyword-namespace {
  color: var(--jp-mirror-editor-meta-color) !important;
}

.moo-literal {
  color: var(--jp-mirror-editor-number-color) !important;
}

.moo-literal-string {
  color: var(--jp-mirror-editor-string-color) !important;
}

.moo-name-builtin {
  color: var(--jp-mirror-editor-builtin-color) !important;
}

.moo-name-builtin-pseudo,
.moo-name-variable-global {
  color: var(--jp-mirror-editor-variable-2-color) !important;
}

.moo-name-function {
  color: var(--jp-mirror-editor-def-color) !important;
}

.moo-terminal[data-voice="player0"] {
  border-top-color: var(--moo-blue);
}

.moo-terminal[data-voice="player1"] {
  border-top-color: var(--moo-orange);
}

.moo-terminal[data-voice="player2"] {
  border-top-color: var(--moo-green);
}

.moo-terminal[data-voice="player3"] {
  border-top-color: var(--moo-purple);
}

.moo-terminal[data-voice="player4"] {
  border-top-color: var(--moo-cyan);
}

.moo-terminal[data-voice="player5"] {
  border-top-color: var(--moo-magenta);
}

/* Views */

.moo-view,
.moo-view pre,
.moo-view table {
  color: var(--jp-content-font-color1);
  font-family: var(--jp-code-font-family) !important;
}
.moo-view {
  min-width: 0;
  overflow-wrap: anywhere;
}
.moo-view [hidden],
.moo-world [hidden] {
  display: none !important;
}
.moo-view :is(th, td) {
  overflow-wrap: normal;
}
.moo-view td:not(:first-child) pre {
  overflow-wrap: anywhere;
}
.jp-OutputArea-output:has(> .moo-view) {
  padding-right: 4px;
}

.moo-notebook .jp-RenderedText[data-mime-type="application/vnd.jupyter.stderr"] {
  background: none;
}
/* An error from an earlier kernel is plain text. */
.moo-notebook [data-mime-type="application/vnd.jupyter.stderr"] > pre {
  padding-left: 8px;
  border-left: 3px solid var(--moo-red);
}
.moo-notebook [data-mime-type="application/vnd.jupyter.stderr"] > pre .ansi-bold {
  color: var(--moo-red) !important;
}

moo-section,
moo-table,
moo-tree,
moo-map,
moo-play {
  display: block;
}
moo-link[role] {
  cursor: pointer;
  text-decoration: underline dotted var(--moo-grey);
  text-underline-offset: 3px;
}
moo-link[role]:hover {
  text-decoration: underline;
}
.moo-view :focus-visible,
.moo-world :focus-visible {
  outline: 2px solid var(--moo-blue);
  outline-offset: -1px;
}
.moo-cut[open] > summary > * {
  display: none;
}
.moo-cut[open] > summary {
  font-size: 0;
}
.moo-cut[open] > summary::after {
  content: "Show less";
  color: var(--moo-grey);
  font-size: 12px;
}
.moo-view .moo-carets {
  display: none;
}
.moo-fault {
  text-decoration: underline wavy var(--moo-red) !important;
  text-decoration-skip-ink: none;
  text-underline-offset: 3px;
}
moo-play {
  position: relative;
}
.moo-unseen {
  top: 0;
  user-select: none;
  position: absolute;
  overflow: hidden;
  width: 1px;
  height: 1px;
  clip-path: inset(50%);
}
.moo-title {
  display: flex;
  align-items: baseline;
  cursor: pointer;
}
.moo-title > .moo-fold {
  flex: none;
  width: 14px;
  color: inherit;
  text-align: left;
}
/* The same mark as a fold without links has. */
.moo-title > button.moo-fold[aria-expanded]::before {
  display: list-item;
  content: "";
  list-style: inside disclosure-closed;
}
.moo-title > button.moo-fold[aria-expanded="true"]::before {
  list-style-type: disclosure-open;
}
moo-tree .moo-row {
  position: relative;
  display: block;
  margin-left: 18px;
}
moo-tree .moo-fold {
  position: absolute;
  left: -18px;
}
.moo-cut {
  text-indent: 0;
  min-width: 20ch;
  white-space: pre-wrap;
  overflow-wrap: anywhere;
}
.moo-row[aria-current] {
  display: block;
  outline: 1px solid var(--moo-yellow); /* A tint would leave some of the code too faint. */
  box-shadow: -4px 0 var(--moo-yellow);
}

.moo-button,
.moo-field {
  box-sizing: border-box;
  padding: 2px 8px;
  border: 1px solid var(--jp-border-color1);
  border-radius: 4px;
  background: var(--jp-layout-color1);
  color: var(--jp-ui-font-color1);
  font: var(--jp-ui-font-size1) / 18px var(--jp-ui-font-family);
}
.moo-button {
  cursor: pointer;
  white-space: nowrap;
}
.moo-button:hover:enabled {
  background: var(--jp-layout-color2);
}
.moo-button:disabled {
  cursor: default;
  opacity: 0.5;
}
.moo-field::placeholder,
.moo-entry textarea::placeholder {
  color: var(--moo-grey);
  opacity: 1;
}

.moo-scroller {
  max-height: 32em;
  overflow: auto;
}
.moo-scroller th {
  position: sticky;
  top: 0;
  background: var(--jp-layout-color0);
}
@media (width < 800px) {
  .moo-scroller :is(th, td) {
    padding-right: 12px !important;
  }
}
.moo-count {
  margin-left: 8px;
}
.moo-stacked :is(table, tbody, tr) {
  display: block;
}
.moo-stacked tr {
  padding: 2px 0 2px 2ch;
  border-bottom: 1px solid var(--jp-border-color2) !important;
  text-align: left !important;
  text-indent: -2ch;
}
.moo-view .moo-stacked :is(th, td) {
  position: static;
  display: inline;
  padding: 0 !important;
  border: none !important;
  overflow-wrap: anywhere;
}
.moo-stacked :is(th, td):not(:empty)::after {
  content: " " / "";
  margin-right: 0.5ch;
  white-space: normal;
}
.moo-stacked th:not([aria-sort]) > .moo-sorter::after {
  display: none;
}
.moo-stacked .moo-cut {
  vertical-align: top;
}
.moo-sorter,
.moo-fold {
  padding: 0;
  border: none;
  background: none;
  color: inherit;
  font: inherit;
}
.moo-sorter {
  cursor: pointer;
  font-weight: bold;
  white-space: nowrap;
}
.moo-sorter::after {
  content: " ↕" / "";
  opacity: 0.35;
}
[aria-sort="ascending"] > .moo-sorter::after {
  content: " ↑" / "";
  opacity: 1;
}
[aria-sort="descending"] > .moo-sorter::after {
  content: " ↓" / "";
  opacity: 1;
}
.moo-fold {
  display: inline-block;
  width: 18px;
  color: var(--moo-grey);
  text-align: center;
}
.moo-fold[aria-expanded],
[aria-expanded] > .moo-fold {
  cursor: pointer;
}
.moo-fold[aria-expanded="true"]::before,
[aria-expanded="true"] > .moo-fold::before {
  content: "▾" / "";
}
.moo-fold[aria-expanded="false"]::before,
[aria-expanded="false"] > .moo-fold::before {
  content: "▸" / "";
}
.jp-Completer-item .moo-detail {
  color: var(--moo-grey);
  white-space: pre;
}
.jp-Completer-item.jp-mod-active .moo-detail {
  color: inherit;
}

/* The map */

.moo-map-holder {
  position: relative;
  margin-bottom: 4px;
}
.moo-map-frame {
  position: relative;
  overflow: hidden;
  contain: strict;
  min-height: 60px;
  border: 1px solid var(--jp-border-color2);
  border-radius: 6px;
  cursor: grab;
  touch-action: none;
  user-select: none;
}
.moo-map-holder .moo-map-frame svg {
  position: absolute;
  max-width: none;
  margin: 0;
  transform-origin: 0 0;
}
.moo-map-tools {
  display: flex;
  gap: 4px;
  margin-top: 4px;
}
.moo-map-frame rect {
  fill: var(--jp-layout-color0);
}
.moo-map-frame .moo-room {
  cursor: pointer;
}
.moo-map-frame .moo-room rect {
  fill: color-mix(in srgb, var(--jp-layout-color0) 92%, gray);
}
.moo-map-frame .moo-room:has(.moo-person:not(.moo-dim)) rect,
.moo-map-frame .moo-room:hover rect {
  stroke: var(--moo-blue);
  stroke-width: 2px;
  vector-effect: non-scaling-stroke;
}
.moo-map-frame text {
  fill: currentcolor;
}

/* Terminals */

.moo-terminals {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(min(280px, 100%), 1fr));
  gap: 8px;
}
.moo-terminal {
  display: flex;
  flex-direction: column;
  height: 320px;
  min-height: 160px;
  overflow: hidden;
  border: 1px solid var(--jp-border-color1);
  border-top: 3px solid var(--moo-grey);
  border-radius: 6px;
  resize: vertical;
}
.moo-terminal > header {
  display: flex;
  gap: 10px;
  align-items: center;
  padding: 3px 8px;
  background: var(--moo-tint);
  font-family: var(--jp-ui-font-family);
  white-space: nowrap;
}
.moo-terminal > header > span {
  overflow: hidden;
  text-overflow: ellipsis;
}
.moo-log {
  flex: 1;
  contain: strict;
  overflow-y: auto;
  padding: 4px 8px;
}
.moo-said {
  min-height: 1.45em;
  white-space: pre-wrap;
}
.moo-said-typed {
  margin: 4px -8px 0;
  padding: 0 8px;
  background: var(--moo-tint);
}
.moo-said-typed::before {
  content: "> " / "typed ";
  color: var(--moo-grey);
}
.moo-said-view,
.moo-said-rule {
  white-space: normal;
}
.moo-said-rule {
  margin-top: 6px;
  border-top: 1px dashed var(--jp-border-color1);
}
.moo-said-edit textarea {
  display: block;
  width: 100%;
  margin: 2px 0;
  font-family: inherit;
}
.moo-offers {
  max-height: 4.4em;
  overflow: auto;
  padding: 0 8px;
  white-space: pre-wrap;
}
.moo-entry {
  display: flex;
  gap: 6px;
  padding: 4px 8px;
  border-top: 1px solid var(--jp-border-color2);
}
.moo-entry:focus-within {
  box-shadow: inset 0 0 0 2px var(--moo-blue);
}
.moo-view .moo-entry textarea {
  flex: 1;
  min-width: 0;
  padding: 0;
  border: none;
  outline: none;
  background: none;
  color: inherit;
  font: inherit;
  resize: none;
}
moo-play[aria-busy] .moo-time::after {
  content: " (waiting for the kernel)";
  color: var(--moo-yellow);
}
.moo-controls,
.moo-controls > div {
  display: flex;
  flex-wrap: wrap;
  gap: 4px;
  align-items: center;
}
.moo-controls {
  gap: 6px 16px;
  justify-content: space-between;
  margin: 8px 0 4px;
}
.moo-controls,
moo-play > details > summary {
  font-family: var(--jp-ui-font-family);
}
moo-play > details > summary {
  cursor: pointer;
}
.moo-controls span {
  margin-right: 4px;
  font-variant-numeric: tabular-nums;
}

/* The world panel */

.moo-world {
  display: flex;
  flex-direction: column;
  height: 100%;
  min-width: 300px !important;
  background: var(--jp-layout-color1);
  color: var(--jp-ui-font-color1);
  font-size: var(--jp-ui-font-size1);
}
.moo-world > header {
  display: flex;
  gap: 4px;
  padding: 8px;
}
.moo-world > header input {
  flex: 1;
  min-width: 0;
}
.moo-world > header .moo-field {
  padding: 2px 4px;
}
.moo-list {
  flex: 2 1 0;
  contain: strict;
  overflow: auto;
}
.moo-notice,
.moo-changes,
.moo-found {
  padding: 0 8px;
}
.moo-changes .moo-button {
  max-width: 12em;
  margin: 0 3px 3px 0;
  padding: 0 6px;
  overflow: hidden;
  text-overflow: ellipsis;
  vertical-align: middle;
}
.moo-objects {
  margin: 0;
  padding: 0;
  list-style: none;
}
.moo-objects li {
  overflow: hidden;
  padding: 2px 8px 2px calc(4px + 14px * var(--level));
  cursor: pointer;
  text-overflow: ellipsis;
  white-space: nowrap;
}
.moo-objects li:hover {
  background: var(--moo-tint);
}
.moo-objects li[aria-selected="true"] {
  background: var(--moo-tint);
  box-shadow: inset 3px 0 var(--moo-blue);
  font-weight: 600;
}
.moo-chosen {
  flex: 3 1 0;
  contain: strict;
  overflow: auto;
  padding: 0 8px 8px;
  border-top: 1px solid var(--jp-border-color1);
}
.moo-chosen:empty {
  display: none;
}
.moo-tools {
  display: flex;
  gap: 4px;
  padding-top: 6px;
}
.moo-world .moo-view,
.moo-world .moo-view :is(pre, table) {
  font-size: 12px !important;
}
.moo-world .moo-view details > div {
  margin-left: 6px !important;
}
.moo-world :is(th, td) {
  padding-right: 10px !important;
}
.moo-world .moo-scroller th {
  background: none;
}
.moo-world .moo-scroller {
  max-height: none;
}
`,""]),r.d(e,{},{A:i})},27(o){o.exports=function(o){var e=[];return e.toString=function(){return this.map(function(e){var r="",t=void 0!==e[5];return e[4]&&(r+="@supports (".concat(e[4],") {")),e[2]&&(r+="@media ".concat(e[2]," {")),t&&(r+="@layer".concat(e[5].length>0?" ".concat(e[5]):""," {")),r+=o(e),t&&(r+="}"),e[2]&&(r+="}"),e[4]&&(r+="}"),r}).join("")},e.i=function(o,r,t,a,n){"string"==typeof o&&(o=[[null,o,void 0]]);var i={};if(t)for(var m=0;m<this.length;m++){var l=this[m][0];null!=l&&(i[l]=!0)}for(var p=0;p<o.length;p++){var d=[].concat(o[p]);t&&i[d[0]]||(void 0!==n&&(void 0===d[5]||(d[1]="@layer".concat(d[5].length>0?" ".concat(d[5]):""," {").concat(d[1],"}")),d[5]=n),r&&(d[2]&&(d[1]="@media ".concat(d[2]," {").concat(d[1],"}")),d[2]=r),a&&(d[4]?(d[1]="@supports (".concat(d[4],") {").concat(d[1],"}"),d[4]=a):d[4]="".concat(a)),e.push(d))}},e}},26(o){o.exports=function(o){return o[1]}},19(o){var e=[];function r(o){for(var r=-1,t=0;t<e.length;t++)if(e[t].identifier===o){r=t;break}return r}function t(o,t){for(var a={},n=[],i=0;i<o.length;i++){var m=o[i],l=t.base?m[0]+t.base:m[0],p=a[l]||0,d="".concat(l," ").concat(p);a[l]=p+1;var s=r(d),c={css:m[1],media:m[2],sourceMap:m[3],supports:m[4],layer:m[5]};if(-1!==s)e[s].references++,e[s].updater(c);else{var f=function(o,e){var r=e.domAPI(e);return r.update(o),function(e){e?(e.css!==o.css||e.media!==o.media||e.sourceMap!==o.sourceMap||e.supports!==o.supports||e.layer!==o.layer)&&r.update(o=e):r.remove()}}(c,t);t.byIndex=i,e.splice(i,0,{identifier:d,updater:f,references:1})}n.push(d)}return n}o.exports=function(o,a){var n=t(o=o||[],a=a||{});return function(o){o=o||[];for(var i=0;i<n.length;i++){var m=r(n[i]);e[m].references--}for(var l=t(o,a),p=0;p<n.length;p++){var d=r(n[p]);0===e[d].references&&(e[d].updater(),e.splice(d,1))}n=l}}},21(o){var e={};o.exports=function(o,r){var t=function(o){if(void 0===e[o]){var r=document.querySelector(o);if(window.HTMLIFrameElement&&r instanceof window.HTMLIFrameElement)try{r=r.contentDocument.head}catch(o){r=null}e[o]=r}return e[o]}(o);if(!t)throw Error("Couldn't find a style target. This probably means that the value for the 'insert' parameter is invalid.");t.appendChild(r)}},23(o){o.exports=function(o){var e=document.createElement("style");return o.setAttributes(e,o.attributes),o.insert(e,o.options),e}},22(o,e,r){o.exports=function(o){var e=r.nc;e&&o.setAttribute("nonce",e)}},20(o){o.exports=function(o){if("u"<typeof document)return{update:function(){},remove:function(){}};var e=o.insertStyleElement(o);return{update:function(r){var t,a,n;t="",r.supports&&(t+="@supports (".concat(r.supports,") {")),r.media&&(t+="@media ".concat(r.media," {")),(a=void 0!==r.layer)&&(t+="@layer".concat(r.layer.length>0?" ".concat(r.layer):""," {")),t+=r.css,a&&(t+="}"),r.media&&(t+="}"),r.supports&&(t+="}"),(n=r.sourceMap)&&"u">typeof btoa&&(t+="\n/*# sourceMappingURL=data:application/json;base64,".concat(btoa(unescape(encodeURIComponent(JSON.stringify(n))))," */")),o.styleTagTransform(t,e,o.options)},remove:function(){var o;null===(o=e).parentNode||o.parentNode.removeChild(o)}}}},24(o){o.exports=function(o,e){if(e.styleSheet)e.styleSheet.cssText=o;else{for(;e.firstChild;)e.removeChild(e.firstChild);e.appendChild(document.createTextNode(o))}}},18(o,e,r){var t=r(19),a=r.n(t),n=r(20),i=r.n(n),m=r(21),l=r.n(m),p=r(22),d=r.n(p),s=r(23),c=r.n(s),f=r(24),u=r.n(f),v=r(25),h={};h.styleTagTransform=u(),h.setAttributes=d(),h.insert=l().bind(null,"head"),h.domAPI=i(),h.insertStyleElement=c(),a()(v.A,h),v.A&&v.A.locals&&v.A.locals}}]);