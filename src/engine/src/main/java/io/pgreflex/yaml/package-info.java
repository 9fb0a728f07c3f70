/**
 * Binds a YAML file to plain records, and reports all of its mistakes at once, by line.
 *
 * <p>No message quotes a value or a line of the file, since any of them may be a secret.
 */
@NullMarked
package io.pgreflex.yaml;

import org.jspecify.annotations.NullMarked;
