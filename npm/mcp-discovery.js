#!/usr/bin/env node
import process from "node:process";
import { launch } from "./launch.js";

launch(process.argv.slice(2));
