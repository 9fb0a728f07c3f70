/** Who may use the API and the console. */
@NullMarked
package io.pgreflex.web;

import org.jspecify.annotations.NullMarked;
