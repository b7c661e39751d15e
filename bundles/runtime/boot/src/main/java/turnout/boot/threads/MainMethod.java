package turnout.boot.threads;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Calls a program's main method, chosen as the {@code java} command chooses it. */
record MainMethod(String className, List<String> arguments) {
  /** Returns the class that {@code MODULE[/CLASS]} names, or that text if there is none. */
  static String findInModule(String target) {
    int slash = target.indexOf('/');
    return slash >= 0
        ? target.substring(slash + 1)
        : ModuleLayer.boot()
            .findModule(target)
            .flatMap(module -> module.getDescriptor().mainClass())
            .orElse(target);
  }

  static boolean exists(Class<?> type) {
    return findMain(type, String[].class) != null || findMain(type) != null;
  }

  /** Throws what the program throws. */
  void invoke(ClassLoader loader) throws Throwable {
    Class<?> type = Class.forName(className, false, loader);
    Method main = findMain(type, String[].class);
    main = main != null ? main : findMain(type);
    if (main == null) {
      throw new NoSuchMethodException(className + " has no method void main(String[] arguments).");
    }
    main.setAccessible(true);
    try {
      Object instance = null;
      if (!Modifier.isStatic(main.getModifiers())) {
        Constructor<?> constructor = type.getDeclaredConstructor();
        constructor.setAccessible(true);
        instance = constructor.newInstance();
      }
      Object[] parameters =
          main.getParameterCount() == 0
              ? new Object[0]
              : new Object[] {arguments.toArray(new String[0])};
      main.invoke(instance, parameters);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  private static @Nullable Method findMain(Class<?> type, Class<?>... parameters) {
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      try {
        Method main = owner.getDeclaredMethod("main", parameters);
        if (!Modifier.isPrivate(main.getModifiers()) && main.getReturnType() == void.class) {
          return main;
        }
      } catch (NoSuchMethodException _) {
        // It may be inherited.
      }
    }
    return null;
  }
}
