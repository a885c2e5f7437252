// Publishes one list after another until it is killed, and prints the number of each that is out.
import { CatalogPublisher } from "../../../src/catalog/publisher.ts";
import { Home } from "../../../src/home/home.ts";
import { listNumbered, numberOf } from "./numbered_lists.ts";
import { publishedIn } from "./observe.ts";

const [root] = Deno.args;
const previous = publishedIn(root);
const publisher = new CatalogPublisher(new Home(root), console.error, previous.version);
for (let number = numberOf(previous) + 1;; number++) {
  publisher.publish(listNumbered(number));
  Deno.stdout.writeSync(new TextEncoder().encode(`${number}\n`));
}
