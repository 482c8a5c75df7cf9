import "@fontsource-variable/inter/wght.css";
import "./style/base.css";
import "./style/controls.css";
import "./style/shell.css";
import "./style/viewport.css";
import "./style/panels.css";

import { render } from "preact";

import { start } from "./state/intake";
import { App } from "./ui/App";

render(<App />, document.body);
void start();
