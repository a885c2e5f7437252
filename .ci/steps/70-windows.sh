deno task test:windows
