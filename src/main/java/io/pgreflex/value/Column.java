package io.pgreflex.value;

/** A column of a table or of a query's result, or a field of a composite type. */
public record Column(String name, Type type) {}
