/** PostgreSQL's types, and the conversion of their text to Java values and JSON. */
@NullMarked
package io.pgreflex.value;

import org.jspecify.annotations.NullMarked;
