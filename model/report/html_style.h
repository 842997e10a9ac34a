#pragma once

#include <string_view>

namespace bufscope {

/// The colours are those of the window's themes.
inline constexpr std::string_view kHtmlStyle = R"css(
:root { color-scheme: light dark; --page: #fff; --panel: #f5f6f8; --border: #dcdfe6; --text: #1f2433;
  --quiet: #62697f; --link: #0069a8; --error: #b92f0b; --warning: #855c00; --note: #4a5166; }
@media (prefers-color-scheme: dark) {
  :root { --page: #171a21; --panel: #1f232c; --border: #343a48; --text: #e6e9f0; --quiet: #9ba3b7;
    --link: #62b8ee; --error: #ff9c80; --warning: #f3c65f; --note: #c3c9d8; } }
body { margin: 0 auto; padding: 24px 20px 48px; max-width: 960px; background: var(--page);
  color: var(--text); font: 15px/1.5 Inter, system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 26px; }
h2 { margin: 32px 0 8px; font-size: 19px; }
h3 { margin: 18px 0 4px; font-size: 13px; color: var(--quiet); }
p { margin: 6px 0; }
a { color: var(--link); }
table { width: 100%; border-collapse: collapse; }
th, td { padding: 5px 16px 5px 0; border-bottom: 1px solid var(--border); text-align: left;
  vertical-align: top; }
th { color: var(--quiet); font-size: 13px; white-space: nowrap; }
.facts th { width: 7em; padding-top: 7px; }
.whole { white-space: nowrap; }
section { margin-top: 36px; border-top: 2px solid var(--border); }
section h2 { margin: 16px 0 0; }
.error { --severity: var(--error); } .warning { --severity: var(--warning); }
.note { --severity: var(--note); }
.severity { color: var(--severity); font-weight: 600; white-space: nowrap; }
.quiet, summary, footer { color: var(--quiet); fill: var(--quiet); }
.fix { margin: 12px 0; padding: 8px 12px; border-left: 3px solid var(--link); background: var(--panel); }
li { margin: 8px 0; } li.own::marker, li.own > b { color: var(--severity); font-weight: 600; }
code, pre { font: 13px/1.5 ui-monospace, monospace; }
pre { margin: 4px 0; padding: 6px 0; border-radius: 4px; background: var(--panel); overflow-x: auto;
  overflow-wrap: normal; }
pre > span { display: block; padding: 0 10px; } pre > .here { box-shadow: inset 3px 0 var(--severity); font-weight: 600; }
summary { margin-top: 8px; cursor: pointer; }
footer { margin-top: 40px; font-size: 13px; }
svg { display: block; width: 100%; margin: 8px 0 4px; border: 1px solid var(--border); border-radius: 4px;
  font-size: 11px; fill: var(--text); }
svg .grid { stroke: var(--border); } svg .moment { stroke: var(--severity); } svg .pin { stroke: var(--quiet); }
svg rect { fill: var(--fill); stroke: var(--line); }
svg .on { fill: var(--ink, #1f2433); }
svg .estimated rect { stroke-dasharray: 3 2; fill: var(--page); } svg .estimated .on { fill: var(--text); }
svg .involved rect { stroke: var(--text); stroke-width: 2; }
svg .step circle { fill: var(--quiet); } svg .step text { fill: var(--page); font-weight: 600; text-anchor: middle; }
svg .own circle { fill: var(--severity); }
svg .away circle { fill: var(--page); stroke: var(--quiet); stroke-dasharray: 3 2; } svg .away text { fill: var(--quiet); }
.call { --fill: #d5dae5; --line: #8f97aa; } .wait { --fill: #eef0f5; --line: #a5acbd; }
.failed { --fill: #fdeae4; --line: #d23a12; } .read, .write { --fill: var(--line); --line: #62697f; }
.write { --ink: #fff; } .read { --ink: var(--text); } .read rect { fill-opacity: 0.18; }
.transfer { --fill: #f7e3ee; --line: #b85c90; }
.map { --fill: #d3e8f7; --line: #2a8ccb; } .host { --fill: #fdeedd; --line: #d9730d; }
.kernel0 { --line: #008762; } .kernel1 { --line: #8a6a00; } .kernel2 { --line: #4b55c4; }
.kernel3 { --line: #0b7a8a; } .kernel4 { --line: #8f4f2e; } .kernel5 { --line: #5c7a10; }
.copy { --fill: #ece4fa; --line: #8f68d9; }
@media (prefers-color-scheme: dark) {
  .call, .wait, .failed, .transfer, .map, .host, .copy { --ink: var(--text); --fill: var(--line); }
  :is(.call, .wait, .failed, .transfer, .map, .host, .copy) rect { fill-opacity: 0.3; } }
)css";

}  // namespace bufscope
