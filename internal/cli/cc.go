package cli

import "github.com/spf13/cobra"

func ccCommand() *cobra.Command { return &cobra.Command{Use: "cc", Hidden: true} }
