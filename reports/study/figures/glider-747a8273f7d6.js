receiveData("figures/glider-747a8273f7d6.js", "eJxjYIAAVijNyIAKRvmjfHryAUJ4AC4=");
