const docs = document.getElementById("docs");

SwaggerUIBundle({
  domNode: docs,
  url: docs.dataset.schema,
  deepLinking: true,
  filter: true,
  defaultModelsExpandDepth: -1,
  // "Try it out" then works for whoever is logged in.
  requestInterceptor: (request) => ({ ...request, headers: { ...request.headers, "X-CSRFToken": docs.dataset.csrf } }),
});
