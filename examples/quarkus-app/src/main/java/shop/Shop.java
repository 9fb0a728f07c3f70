package shop;

import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.annotations.QuarkusMain;

@QuarkusMain
public class Shop {
  public static void main(String... arguments) {
    Quarkus.run(arguments);
  }
}
