/** Calls the {@code main} of a TypeScript or JavaScript file, in a long-lived child process. */
@NullMarked
package io.pgreflex.reaction.script;

import org.jspecify.annotations.NullMarked;
