package io.pgreflex.pipeline;

/**
 * Makes a kind known to {@link java.util.ServiceLoader}, which cannot load a record. A settings
 * record has a {@link KindName} and an empty nested class that implements this interface, and its
 * module lists that class in {@code META-INF/services}.
 */
public interface KindProvider {}
