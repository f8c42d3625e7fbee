SwaggerUIBundle({
  dom_id: "#docs",
  url: "openapi.json",
  deepLinking: true,
  displayOperationId: true,
  // By default the page sends the description's address to an outside validator.
  validatorUrl: null,
});
