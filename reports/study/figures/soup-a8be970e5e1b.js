receiveData("figures/soup-a8be970e5e1b.js", "eJyF0DkKgEAMheFxvX/vaTyEhQewEUQE920sZtL8IC9N+EgmE+JciDrmJOYF7nwIcwW3cCPqPfzCJzyK/gz75vCD/hUu0F/CzHw/wfx/Rn2AD+FNeIdvOMU+vJdH/yXm0RZ/81W2e32+OM+l");
